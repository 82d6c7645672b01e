# Completion of @PROGRAM@ for bash.
# shellcheck shell=bash

_hornero_assistant() {
    local word words=() lines
    # bash makes three words of --option=value.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
    mapfile -t lines < <("${1/#\~\//$HOME/}" __complete -- "${words[@]}" "${2//\\/}" 2>/dev/null)
    COMPREPLY=()
    case ${lines[0]-} in
        files) compopt -o default ;;
        words)
            for word in "${lines[@]:1}"; do
                printf -v word %q "${word%%$'\t'*}"
                COMPREPLY+=("$word")
            done
            ;;
    esac
}

complete -F _hornero_assistant @PROGRAM@
