# shellcheck shell=bash
# Takes the programs from a release, with the help of programs.sh. The input is a URL, and then perhaps @sha256:DIGEST.

# Sets release_url, the folder of the release's files, and release_pin, the digest of its SHA256SUMS or nothing.
parse_release() {
    local place=${1%@sha256:*}
    release_pin=
    if [ "$place" != "$1" ]; then
        release_pin=${1##*@sha256:}
        release_pin=${release_pin,,}
        [[ $release_pin =~ ^[0-9a-f]{64}$ ]] || fail "in the input release, @sha256: needs 64 hexadecimal digits"
    fi
    [[ $place =~ ^https?://[^[:space:]@?#]+$ ]] ||
        fail "the input release must be a URL with no login or query, such as https://github.com/OWNER/kernlap/releases/download/TAG"
    release_url=${place%/}
    [[ $release_url == https://* || -n $release_pin ]] ||
        fail "anyone on the way could replace $release_url and its checksums; use https, or add @sha256:DIGEST"
}

# download FILE: no token is sent, so the release must be public.
download() {
    local protocols=https
    if [ -n "$release_pin" ]; then protocols+=,http; fi
    command -v curl >/dev/null || fail "the input release needs curl on this runner"
    curl --disable --silent --show-error --fail --location --globoff --proto "=$protocols" --retry 4 --retry-connrefused \
        --connect-timeout 30 --speed-limit 1000 --speed-time 60 --output "$KERNLAP_FOLDER/$1" "$release_url/$1" \
        2>"$KERNLAP_FOLDER/curl.log" ||
        fail "cannot download $release_url/$1 ($(tail -n 1 "$KERNLAP_FOLDER/curl.log")); is that release published, and public?"
}

digest_of() {
    sha256sum <"$KERNLAP_FOLDER/$1" | cut -c1-64
}

# unpack_release TARBALL: nothing is unpacked before it has matched its checksum.
unpack_release() {
    local wanted
    wanted=$(sed -nE "s/^([0-9a-f]{64}) [ *]${1//./\\.}\$/\\1/p" "$KERNLAP_FOLDER/SHA256SUMS")
    [ -n "$wanted" ] || fail "$release_url has no $1, which this version of the action needs on this runner. It lists: $(
        grep -aoE 'kernlap-[A-Za-z0-9_.-]+\.tar\.gz' "$KERNLAP_FOLDER/SHA256SUMS" || echo no tarball)"
    download "$1"
    [ "$(digest_of "$1")" = "$wanted" ] ||
        fail "$release_url/$1 has the SHA-256 $(digest_of "$1"), but SHA256SUMS says $wanted; it was not used"
    mkdir -p "$KERNLAP_FOLDER/release"
    tar --extract --gzip --no-same-owner --strip-components 1 --directory "$KERNLAP_FOLDER/release" \
        --file "$KERNLAP_FOLDER/$1" || fail "cannot unpack $release_url/$1"
}

# fetch_release VERSION PROGRAM...: sets `found` to the release's bin folder, in which those programs work.
fetch_release() {
    local tarball cached digest=$release_pin
    tarball=kernlap-$1-linux-$(uname -m).tar.gz
    shift
    if [ -z "$digest" ]; then
        download SHA256SUMS
        digest=$(digest_of SHA256SUMS)
    fi
    cached=$(tool_cache)/release-$digest/${tarball%.tar.gz}
    if [ -d "$cached" ]; then
        found=$cached/bin
    else
        if [ -n "$release_pin" ]; then download SHA256SUMS; fi
        [ "$(digest_of SHA256SUMS)" = "$digest" ] ||
            fail "$release_url/SHA256SUMS has the SHA-256 $(digest_of SHA256SUMS), but the input release says $digest"
        unpack_release "$tarball"
        add_to_cache "$KERNLAP_FOLDER/release" "$cached"
        found=$KERNLAP_FOLDER/release/bin
    fi
    echo "Using $tarball of $release_url@sha256:$digest"
    require_working "leave out the input release to build from source, as the release does not run here" "$found" "$@"
}
