# Completes git-sdj. The Git completion of fish passes "git sdj" on to it.
function __git_sdj_complete
    set -l typed (commandline -opc)
    set -l word (commandline -ct)
    set -l found (git-sdj __complete $typed[2..-1] "$word" 2>/dev/null)
    if test "$found[1]" = :files
        __fish_complete_path "$word"
    else
        string join \n -- $found
    end
end
complete -c git-sdj -f -a '(__git_sdj_complete)'
