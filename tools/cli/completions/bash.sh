# Completes opreg's arguments in bash. Where it offers nothing, bash offers files.
# shellcheck shell=bash
_opreg() {
    mapfile -t COMPREPLY < <("${COMP_WORDS[0]/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _opreg opreg
