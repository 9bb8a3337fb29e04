# What ./check and ./demo share. Source it from the top of the checkout.

VENV=${MATCHLIGHT_VENV:-.venv}

# Installs those of the named Debian packages that are missing.
debian_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. If a step fails, install your system's: ${missing[*]}" >&2
        return 0
    fi
    echo "Installing: ${missing[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs the checkout into $VENV, with the named extra if any, unless that was done since the last change.
install_project() {
    local extra=$1 tools=()
    local stamp="$VENV/installed-$extra"
    if [ -e "$stamp" ] && [ -e daemon/matchlight/cli/installer/matchlight.jar ] &&
        [ -z "$(find pyproject.toml tests/requirements.lock hatch_build.py daemon/matchlight/core/version.py omegat-plugin/{pom.xml,src} -newer "$stamp")" ]; then
        return 0
    fi
    javac -version >/dev/null 2>&1 || tools+=(default-jdk)
    command -v mvn >/dev/null || tools+=(maven)
    python3 -c 'import ensurepip' 2>/dev/null || tools+=(python3-venv)
    [ ${#tools[@]} = 0 ] || debian_packages "${tools[@]}"
    if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "Matchlight needs python3 to be version 3.11 or newer." >&2
        return 1
    fi
    echo "Installing Matchlight into $VENV"
    [ -x "$VENV/bin/pip" ] || python3 -m venv "$VENV"
    "$VENV/bin/pip" install --quiet --disable-pip-version-check --constraint tests/requirements.lock \
        --editable ".${extra:+[$extra]}"
    touch "$stamp"
}
