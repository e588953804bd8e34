# shellcheck shell=bash
# Shared by the scripts. Sourcing it moves to the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
target=${CARGO_TARGET_DIR:-$PWD/target}
export target

say() { printf '%s: %s\n' "$(basename "$0")" "$*" >&2; }
fail() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# Each package's name for apt, dnf, pacman, zypper and apk; "=" repeats apt's.
package_names() {
    case $1 in
        compiler) echo build-essential gcc gcc gcc build-base ;;
        postgresql) echo postgresql postgresql-server = postgresql-server = ;;
        chromedriver) echo chromium-driver chromedriver chromium chromedriver chromium-chromedriver ;;
        qemu) echo qemu-user = = qemu-linux-user qemu-x86_64 ;;
        musl) echo musl-tools musl-gcc musl musl-devel musl-dev ;;
        sqlite3) echo sqlite3 sqlite sqlite = sqlite ;;
        shellcheck) echo shellcheck ShellCheck = ShellCheck = ;;
        script) echo bsdutils util-linux-script util-linux util-linux util-linux-misc ;;
        c++) echo g++ gcc-c++ gcc gcc-c++ g++ ;;
        jemalloc) echo libjemalloc2 jemalloc jemalloc jemalloc jemalloc ;;
        go) echo golang-go golang go go go ;;
        jdk) echo default-jdk-headless java-latest-openjdk-devel jdk-openjdk java-devel openjdk21-jdk ;;
        venv) echo python3-venv python3 python python3 python3 ;;
        *) echo "$1" = = = = ;;
    esac
}

# Says what it is about to do, then uses the package manager. Fails if it cannot.
install_packages() {
    local managers=(apt-get dnf pacman zypper apk) as_root=() packages=() names index package
    local verbs=('install -y -qq --no-install-recommends' 'install -y' '-S --needed --noconfirm' '-n install' add)
    for index in "${!managers[@]}" none; do
        [[ $index == none ]] && { say "no known package manager to install: $*"; return 1; }
        has "${managers[index]}" && break
    done
    for package; do
        read -ra names <<<"$(package_names "$package")"
        packages+=("${names[index]/#=/${names[0]}}")
    done
    if ((EUID != 0)); then
        has sudo || { say "please install, as root: ${packages[*]}"; return 1; }
        as_root=(sudo)
    fi
    say "installing with ${as_root[*]:+sudo }${managers[index]}: ${packages[*]}"
    if ((index == 0)); then "${as_root[@]}" apt-get update -qq >&2 || true; fi
    read -ra names <<<"${verbs[index]}"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${managers[index]}" "${names[@]}" "${packages[@]}" >&2
}

is_installed() { has "$1" || [[ $(PATH=$PATH:/sbin ldconfig -p 2>/dev/null) == *[[:space:]]"$1 "* ]]; }

# Arguments are NAME or NAME:PACKAGE, of a command or a library. Installs what is missing.
need() {
    local wanted missing=()
    for wanted; do is_installed "${wanted%:*}" || missing+=("${wanted#*:}"); done
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# The folder of the newest PostgreSQL server, if one is installed.
postgres_bin() {
    local initdb
    initdb=$( { compgen -G '/usr/lib/postgresql/*/bin/initdb'; compgen -G '/usr/pgsql-*/bin/initdb'; } | sort -V | tail -n 1) || true
    [[ -n $initdb ]] || initdb=$(command -v initdb) || return 1
    dirname "$(readlink -f "$initdb")"
}

need_rust() {
    has cargo || PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
    has cargo || fail 'Rust is needed: see https://rustup.rs'
    need cc:compiler
}

need_rust_and_postgres() {
    need_rust
    postgres_bin >/dev/null || install_packages postgresql
}
