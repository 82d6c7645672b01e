# The assistant's horneroctl comes first, and hands HorneroOS's native one every command that is its own.
contains /usr/lib/hornero-assistant/bin $PATH; or set --global --export --prepend PATH /usr/lib/hornero-assistant/bin

# In addition to any completions of the native program.
complete --command horneroctl --wraps hornero-assistant
