# Sourced by the other scripts: system packages, a fitting Python, and hash-pinned environments.
# shellcheck shell=bash

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH PYTHONHOME PIP_USER

say() { printf '%s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }

# Root, or sudo without a password.
has_privilege() { [ "$(id -u)" = 0 ] || sudo -n true 2>/dev/null; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"
    elif has_privilege || { [ -t 2 ] && command -v sudo >/dev/null; }; then sudo "$@"
    else return 1
    fi
}

# install_packages "DEBIAN NAMES" "ARCH NAMES": whichever of them are missing.
install_packages() {
    local name missing=()
    if command -v apt-get >/dev/null; then
        for name in $1; do
            [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
        done
        [ ${#missing[@]} != 0 ] || return 0
        say "Installing from the distribution: ${missing[*]}"
        as_root apt-get update -qq >&2 || true
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
            </dev/null >/dev/null || { say "That failed. Run: sudo apt-get install ${missing[*]}"; return 1; }
    elif command -v pacman >/dev/null; then
        for name in $2; do pacman -Q "$name" >/dev/null 2>&1 || missing+=("$name"); done
        [ ${#missing[@]} != 0 ] || return 0
        say "Installing from the distribution: ${missing[*]}"
        # Syncing without upgrading is a partial upgrade, so only a system that has never synced is synced.
        local operation=-S
        compgen -G '/var/lib/pacman/sync/*.db' >/dev/null || operation=-Syu
        as_root pacman "$operation" --needed --noconfirm "${missing[@]}" </dev/null >/dev/null \
            || { say "That failed. Run: sudo pacman -Syu ${missing[*]}"; return 1; }
    else
        say "Install your distribution's equivalent of: $1"
        return 1
    fi
    installed_packages+=("${missing[@]}")
}
installed_packages=()

# find_python OLDEST NEWEST (minor versions). The system's comes first: it is the one that has PyGObject.
find_python() {
    local name
    for name in /usr/bin/python3 python3.13 python3.12 python3.11 python3; do
        "$name" -c "import ensurepip, sys; assert (3, $1) <= sys.version_info[:2] <= (3, $2); print(sys.executable)" \
            2>/dev/null && return
    done
    return 1
}

# Sets $python for the product and $hermes_python, which must be 3.11 to 3.13. $1 is a folder for what this needs.
choose_pythons() {
    if ! find_python 11 13 >/dev/null && ! find_python 8 99 >/dev/null; then
        install_packages "python3 python3-venv ca-certificates" "python" || fail "Python is needed, with its venv module."
    fi
    if ! hermes_python=$(find_python 11 13); then
        say "Hermes needs Python 3.11 to 3.13, and this machine has none. uv will download 3.13 into $1/python."
        make_environment "$1/uv" "$(find_python 8 99)" uv.lock
        UV_PYTHON_INSTALL_DIR=$1/python "$1/uv/bin/uv" python install --no-bin 3.13 >&2 \
            || fail "Python 3.13 could not be downloaded. Install python3.13, and run this again."
        hermes_python=$(UV_PYTHON_INSTALL_DIR=$1/python "$1/uv/bin/uv" python find --managed-python 3.13)
    fi
    # shellcheck disable=SC2034
    python=$(find_python 11 99) || python=$hermes_python
}

# make_environment FOLDER PYTHON LOCK [VENV OPTION]: made anew only when the lock or the Python has changed.
make_environment() {
    local stamp lock=$repository/requirements/$3
    stamp="$(sha256sum <"$lock") $2 $("$2" -V)"
    [ "$(cat "$1/stamp" 2>/dev/null)" != "$stamp" ] || return 0
    say "Installing requirements/$3 into $1"
    "$2" -m venv --clear "${@:4}" "$1"
    quietly "$1/bin/python" -m pip install --require-hashes --no-deps --ignore-installed -r "$lock" \
        || fail "pip could not install requirements/$3. Check the network, and run this again."
    printf '%s\n' "$stamp" >"$1/stamp"
}

install_product() {
    quietly "$1/bin/python" -m pip install --no-deps --force-reinstall "$repository" \
        || fail "pip could not install the assistant. Check the network, and run this again."
}

# Where we may make a network namespace, so that nothing that Hermes looks up can leave the machine.
on_loopback_alone() {
    if unshare --net true 2>/dev/null; then unshare --net sh -c 'ip link set lo up && exec "$@"' - "$@"; else "$@"; fi
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" </dev/null 2>&1) || { say "$output"; return 1; }
}
