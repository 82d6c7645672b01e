# The assistant's horneroctl comes first, and hands HorneroOS's native one every command that is its own.
# shellcheck shell=sh
case :$PATH: in
    *:/usr/lib/hornero-assistant/bin:*) ;;
    *) export PATH="/usr/lib/hornero-assistant/bin:$PATH" ;;
esac
