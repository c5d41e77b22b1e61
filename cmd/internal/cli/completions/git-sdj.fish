# Completes git-sdj and "git sdj". It is read at start-up, since fish 3.6 would
# not load it for the second.
function __git_sdj_complete
    set -l typed (commandline -opc)
    set -l word (commandline -ct)
    if test "$typed[1]" = git
        set typed $typed[(contains -i -- sdj $typed)..-1]
    end
    set -e typed[1]
    set -l found (git-sdj __complete $typed "$word" 2>/dev/null)
    if test "$found[1]" = :files
        __fish_complete_path "$word"
    else
        string join \n -- $found
    end
end
complete -c git-sdj -f -a '(__git_sdj_complete)'
complete -c git -f -n '__fish_git_using_command sdj' -a '(__git_sdj_complete)'
