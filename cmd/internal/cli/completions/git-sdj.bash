# Completes git-sdj. Git's own completion calls _git_sdj after "git sdj".
_git_sdj() {
	local i word started= typed=() found=()
	for ((i = 0; i <= COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ -z $started ]]; then
			[[ $word == sdj || $word == *git-sdj ]] && started=1
		elif ((${#typed[@]})) && [[ $word == = || -n $word && ${COMP_WORDS[i - 1]} == = ]]; then
			typed[${#typed[@]} - 1]+=$word # bash splits --flag=value in three
		else
			typed+=("$word")
		fi
	done
	[[ $word == = ]] && word=
	# Git's completion turns the space after a word off.
	local space=' '
	[[ ${COMP_WORDS[0]} == *git-sdj ]] && space=
	local IFS=$'\n'
	read -r -d '' -a found < <(git ${__git_C_args:+"${__git_C_args[@]}"} sdj __complete "${typed[@]}" 2>/dev/null |
		cut -f1 | sed "s/^--[^=]*=//; s/\$/$space/")
	if [[ ${found[0]-} == :files* ]]; then
		compopt -o filenames 2>/dev/null
		read -r -d '' -a found < <(compgen -f -- "$word")
	fi
	COMPREPLY=("${found[@]}")
}
complete -F _git_sdj git-sdj
