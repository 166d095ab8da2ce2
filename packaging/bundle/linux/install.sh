#!/bin/sh
# Adds this folder's MissLens to the user's application menu, and opens .misslens files with it.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/misslens.desktop
mime=$share/mime/packages/misslens.xml
icon=$share/icons/hicolor/scalable/apps/misslens.svg

case "$*" in
"")
    # Desktops disagree on how these are escaped in a command.
    case $here in *[\"\`\$\\%=]*)
        printf '%s\n' 'Move this folder to a path without any of " ` $ \ % = and run this again.' >&2
        exit 2
    esac
    mkdir -p "${entry%/*}" "${mime%/*}" "${icon%/*}"
    cp "$here/desktop/misslens.xml" "$mime"
    cp "$here/desktop/misslens.svg" "$icon"
    {
        grep -v '^Exec=' "$here/desktop/misslens.desktop"
        printf 'Exec="%s/misslens" %%f\n' "$here"
    } >"$entry"
    outcome="MissLens is in the application menu. If you move this folder, run this again."
    ;;
--remove)
    rm -f "$entry" "$mime" "$icon"
    outcome="MissLens is out of the application menu. Projects and preferences are untouched."
    ;;
*)
    echo "usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac

refresh() {
    if ! command -v "$1" >/dev/null; then
        echo "$1 is missing (package $3), so the desktop may not notice the change to .misslens files." >&2
    elif [ -d "$2" ]; then
        "$1" "$2"
    fi
}
refresh update-mime-database "$share/mime" shared-mime-info
refresh update-desktop-database "$share/applications" desktop-file-utils
echo "$outcome"
