# shellcheck shell=bash
# Where PREFIX and DESTDIR point, and the list of what was installed there.

# Only some shells expand the tilde of `make PREFIX=~/.local`.
expand_tilde() {
    # Quoted, because bash 5.2 would take an & in HOME for the match.
    printf '%s' "${1/#\~\//"$HOME"/}"
}

[ -n "$PREFIX" ] || fail "PREFIX is empty; the usual one is /usr/local"
prefix=$(expand_tilde "$PREFIX")
[[ -z $DESTDIR || $prefix == /* ]] || fail "with DESTDIR, PREFIX must be an absolute path, not \"$PREFIX\""
destination=$(realpath --canonicalize-missing --no-symlinks -- "$(expand_tilde "$DESTDIR")$prefix")
manifest=$destination/share/kernlap/installed-files

# Removes the files that standard input lists, and then those of kernlap's own folders that are empty.
remove_listed() {
    local file folder
    while IFS= read -r file; do
        [[ $file == @(bin|share)/* && $file != */../* ]] || fail "$manifest: \"$file\" is not a file of an installation"
        rm -f -- "$destination/$file"
    done
    for folder in "$destination"/share/{,doc/}kernlap; do
        if [ -d "$folder" ]; then find "$folder" -type d -empty -delete; fi
    done
}
