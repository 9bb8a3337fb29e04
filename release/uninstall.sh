#!/bin/sh
# Removes what the installer added, on Linux or macOS. Arguments go to `matchlight uninstall`.
set -eu
program="$HOME/.local/share/matchlight-program"
matchlight="$program/tools/matchlight/bin/matchlight"

if [ -x "$matchlight" ]; then
    "$matchlight" uninstall "$@"
    rm -f "$HOME/.local/bin/matchlight"
fi
rm -rf "$program"
echo "The Matchlight program has been removed."
