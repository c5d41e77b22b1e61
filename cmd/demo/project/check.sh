expect() {
	[ -f "ops/$1.sh" ] || return 0
	got=$(sh calc.sh "$1" 6 3)
	[ "$got" = "$2" ] || { echo "$1 6 3 gave $got, want $2"; exit 1; }
}
expect add 9
expect sub 3
expect mul 18
expect div 2
expect mod 0
