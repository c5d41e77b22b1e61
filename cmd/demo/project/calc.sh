# Usage: sh calc.sh OPERATION A B
sh "ops/$1.sh" "$2" "$3"
