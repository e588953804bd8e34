#!/bin/sh
# Installs offsetbench into ~/.local/bin and runs it. It needs no root and
# edits no profile. Arguments after `sh -s --` go to the client.
#
# Checksums, and how to build the client yourself: {{ server }}/about
# Operator: {% if let Some(name) = operator.name %}{{ name }}{% else %}not given{% endif %}
# Contact:  {% if let Some(contact) = operator.contact %}{{ contact.trim_start_matches("mailto:") }}{% else %}not given{% endif %}
# Source:   {% if let Some(source) = operator.source_url %}{{ source }}{% else %}not given{% endif %}
#
# One brace group holds everything, so a script that is cut off does nothing.
{
set -eu

server='{{ server }}'
obstacle='{{ obstacle }}'
# NAME:SHA-256. The first build that runs here is installed.
builds='{{ builds }}'

say() { printf 'offsetbench: %s\n' "$1" >&2; }
fail() { say "$1"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# To stdout, which even a confined curl may write to. No redirect can lower the
# protocol for curl; wget has no such option, and the checksum covers both.
fetch() {
    if has curl; then
        curl -fsSL --proto-redir =https --connect-timeout 20 --speed-limit 1 --speed-time 30 "$1"
    else
        wget -q -T 30 -O - "$1"
    fi
}

sha256() {
    if has sha256sum; then sha256sum
    elif has shasum; then shasum -a 256
    elif has openssl; then openssl dgst -sha256 -r
    elif has busybox; then busybox sha256sum
    else return 1
    fi
}

check() {
    system="$(uname -s) on $(uname -m)"
    [ "$system" = 'Linux on x86_64' ] ||
        fail "this is $system, but rep movsb can be measured only on x86-64 Linux."
    [ -z "$obstacle" ] || fail "$obstacle"
    has curl || has wget || fail 'curl or wget is needed.'
    sha256 </dev/null >/dev/null 2>&1 ||
        fail 'sha256sum, shasum or openssl is needed to check the download.'
    # sudo may keep a user's HOME, and folders of root's in it would lock that user out.
    # shellcheck disable=SC3067 # dash, bash and BusyBox all have -O.
    if [ "$(id -u)" = 0 ] && [ -d "${HOME:-}" ] && [ ! -O "$HOME" ]; then
        say "$HOME is another user's, so this goes into root's home. You need no sudo to install it."
        unset HOME XDG_STATE_HOME
    fi
    if [ -z "${HOME:-}" ]; then
        HOME=$(grep "^[^:]*:[^:]*:$(id -u):" /etc/passwd | head -n 1 | cut -d: -f6)
        [ -d "$HOME" ] || fail 'HOME is not set; set it to a folder that you can write to.'
        export HOME
    fi
}

install_client() {
    bin=$HOME/.local/bin
    # Beside its destination: /tmp may be noexec, and this rename is atomic.
    staged=$bin/.offsetbench.$$
    trap 'rm -f "$staged"' EXIT
    trap 'exit 130' HUP INT TERM
    { mkdir -p "$bin" && true >"$staged"; } || fail "cannot write to $bin; nothing was installed."
    for build in $builds; do
        url=$server/download/${build%:*}
        fetch "$url" >"$staged" || fail "$(why_no_download); nothing was installed."
        case $(sha256 <"$staged") in
            "${build#*:}"*) ;;
            *) fail "$url has the wrong checksum; nothing was installed." ;;
        esac
        chmod 755 "$staged"
        if version=$("$staged" --version </dev/null 2>/dev/null); then
            mv -f "$staged" "$bin/offsetbench"
            return
        fi
    done
    fail "$(why_nothing_runs); nothing was installed."
}

why_no_download() {
    # A full disk, a quota or a limit on a file's size also keeps this from being added.
    if (printf '%8192s' '' >>"$staged") 2>/dev/null; then
        echo "cannot download $url"
    else
        echo "cannot write to $bin"
    fi
}

why_nothing_runs() {
    # On a noexec mount, no file passes this test, whatever its mode.
    if [ ! -x "$staged" ]; then
        echo "programs in $bin may not run (is it mounted noexec?)"
        return
    fi
    complaint=$("$staged" --version </dev/null 2>&1 | head -n 1)
    case $builds in
        *-static:*) printf '%s' "no build runs here ($complaint)" ;;
        *) printf '%s' "this system cannot start a program that is linked with glibc" \
            " ($complaint), and this server has no static build" ;;
    esac
}

main() {
    check
    install_client
    case ${XDG_STATE_HOME:-} in
        /*) state=$XDG_STATE_HOME/offsetbench ;;
        *) state=$HOME/.local/state/offsetbench ;;
    esac
    { mkdir -p "$state" && printf '%s\n' "$server" >"$state/server"; } ||
        export OFFSETBENCH_SERVER="$server"
    say "installed $version as $bin/offsetbench"
    case :${PATH:-}: in
        *:"$bin":* | *:"$bin"/:*) client=offsetbench ;;
        *)
            client=\~/.local/bin/offsetbench
            say "$bin is not on your PATH; start it as $client"
            ;;
    esac
    # In this order, because the folder holds the key that can delete the runs.
    say "to remove it, first withdraw what you published: $client delete --all"
    say "then delete that file and $state"
    exec "$bin/offsetbench" "$@" </dev/null
}

main "$@"
}
