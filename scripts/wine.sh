# Makes a Windows user under Wine, with the checkout installed. Source it after prepare.sh.

# Makes all of it in the empty folder $WINDOWS.
make_windows() {
    debian_packages wine wine64 xvfb omegat fonts-dejavu-core
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba, which fetches conda-forge's Python and Java for Windows." >&2
        return 1
    fi
    CONDA_OVERRIDE_WIN=10 micromamba create --yes --quiet --platform win-64 --override-channels --channel conda-forge \
        --prefix "$WINDOWS/tools" python=3.13 openjdk=17 >/dev/null
    cat >"$WINDOWS/tools/Lib/sitecustomize.py" <<'PYTHON'
import _winapi, sys  # Wine has neither of these
del _winapi.CopyFile2
sys.modules["_wmi"] = None
PYTHON

    start_display
    mkdir "$WINDOWS/home"
    as_windows_user wineboot --init >/dev/null 2>&1
    windows winecfg -v win10
    windows "$WINDOWS/tools/python.exe" -m venv --without-pip "C:/users/$WINDOWS_USER/$WINDOWS_PROGRAM"
    # uv does not run under Wine, so it installs from outside. Only pip can write matchlight.exe.
    "$VENV/bin/uv" pip install --quiet --python "$VENV/bin/python" --python-platform windows --python-version 3.13 \
        --only-binary :all: --constraint tests/requirements.lock --target "$(windows_program)/Lib/site-packages" \
        -r pyproject.toml distlib hypothesis pip polib psutil pytest pytest-xdist
    "$VENV/bin/python" -m zipfile --extract "$("$VENV/bin/python" release/build.py "$WINDOWS")" "$WINDOWS"
    mv "$WINDOWS"/matchlight-*/ "$WINDOWS/release"
    windows_python -m pip install --quiet --no-index --no-deps --no-compile --no-warn-script-location \
        "$WINDOWS"/release/*.whl
}

start_display() {
    local number
    exec {number}< <(exec Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1200x760x24 2>/dev/null)
    WINDOWS_SCREEN=$!
    read -r -u "$number" WINDOWS_DISPLAY
}

# Ends every program of this Windows, and of no other.
remove_windows() {
    as_windows_user wineserver --kill 2>/dev/null && as_windows_user wineserver --wait
    [ -z "${WINDOWS_SCREEN:-}" ] || kill "$WINDOWS_SCREEN"
    rm -rf "$WINDOWS"
}

WINDOWS_USER='José Núñez'
WINDOWS_PROGRAM='AppData/Local/Programs/Python environment'

windows_program() {
    echo "$WINDOWS/wine/drive_c/users/$WINDOWS_USER/$WINDOWS_PROGRAM"
}

windows_python() {
    windows "$(windows_program)/Scripts/python.exe" "$@"
}

# Python under Wine needs a pipe for its output. `| cat` would also wait for Wine's own services to end.
# Wine complains each time that Java asks for a drive's label.
windows() {
    as_windows_user wine "$@" </dev/null > >(grep --line-buffered --text -v 'FS volume label and serial') 2>&1
}

as_windows_user() {
    # No offers to download Mono or Gecko, no menu entries, no debugger, and the C runtime that numpy was built for.
    env -i PATH="$PATH" DISPLAY=":${WINDOWS_DISPLAY:-}" HOME="$WINDOWS/home" USER="$WINDOWS_USER" LC_ALL=C.UTF-8 \
        MATCHLIGHT_TEST_THROWAWAY_RELEASE="Z:$WINDOWS/release" \
        WINEPREFIX="$WINDOWS/wine" WINEDEBUG=-all WINEPATH="Z:$WINDOWS/tools/Library/lib/jvm/bin" \
        WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b' "$@"
}
