# Completion of @PROGRAM@ for fish.

function __hornero_assistant
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l token (commandline --current-token --cut-at-cursor)
    set -l current (string unescape -- "$token")
    set -l program (string replace --regex '^~/' "$HOME/" -- $words[1])
    command --query $program; or return
    set -l option ''
    if set -l parts (string match --regex -- '^(--[^=]+)=(.*)' "$current")
        set --append words $parts[2]
        set option $parts[2]=
        set current $parts[3]
    end
    set -l lines (command $program __complete -- $words[2..] "$current" 2>/dev/null)
    switch "$lines[1]"
        case files
            # What fish offers after a command that it does not know.
            complete --do-complete "__hornero_assistant_file $token"
        case words
            string join \n -- $option$lines[2..]
    end
end

complete --command @PROGRAM@ --no-files --arguments '(__hornero_assistant)'
