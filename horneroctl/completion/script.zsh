#compdef @PROGRAM@

_hornero_assistant() {
    local line
    local -a before=("${(@Q)words[2,CURRENT-1]}") lines described
    compset -P 1 '--[^=]##=' && before+=("${IPREFIX%=}")
    lines=("${(@f)$("${${(Q)words[1]}/#\~\//$HOME/}" __complete -- "${before[@]}" "${(Q)PREFIX}" 2>/dev/null)}")
    case $lines[1] in
        files) _files ;;
        words)
            for line in "${(@)lines[2,-1]}"; do
                line=${${line//\\/\\\\}//:/\\:}
                described+=("${line/$'\t'/:}")
            done
            _describe @PROGRAM@ described
            ;;
        *) return 1 ;;
    esac
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _hornero_assistant "$@"
else
    compdef _hornero_assistant @PROGRAM@
fi
