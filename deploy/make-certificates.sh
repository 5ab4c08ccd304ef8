#!/bin/sh
# Make the files for a cluster's mutual TLS: ca.crt, tls.crt and tls.key.
# Whoever holds tls.key can run code on the cluster. To renew them, delete the folder and run this again.
set -eu

folder=${1:?usage: make-certificates.sh FOLDER [DAYS]}
days=${2:-825}

umask 077
mkdir -p "$folder"
cd "$folder"
if [ -s tls.crt ]; then
    openssl verify -CAfile ca.crt tls.crt
    exit
fi

# The authority signs once and its key is thrown away, so it can never admit anyone else.
trap 'rm -f ca.key' EXIT
certificate() {
    openssl req -x509 -config /dev/null -days "$days" -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 "$@"
}
certificate -subj "/CN=paraph authority" -keyout ca.key -out ca.crt \
    -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign
certificate -subj "/CN=paraph" -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \
    -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth
