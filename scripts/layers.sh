#!/bin/sh
# layers.sh FOLDER LAYER...: checks the library's object files under FOLDER. Each layer may use only
# itself and those named before it, and the model may neither lock nor call a driver.
set -eu
folder=$1
shift

for layer; do
    nm -A -g "$folder/$layer"/*.o | sed "s/^/$layer /"
done | awk -v order="$*" '
    BEGIN { count = split(order, names); for (i = 1; i <= count; i++) rank[names[i]] = i }
    { layer = $1; file = $2; sub(/:.*/, "", file) }
    $(NF - 1) == "w" { next } # the cure calls the observers only if they are linked in
    $(NF - 1) != "U" { home[$NF] = layer; next }
    { users[++uses] = file; layers[uses] = layer; symbols[uses] = $NF }
    END {
        for (i = 1; i <= uses; i++) {
            symbol = symbols[i]
            if (symbol in home && rank[home[symbol]] > rank[layers[i]])
                fault = "is in " home[symbol] ", a higher layer"
            else if (layers[i] == "model" && symbol ~ /^(scope_|lock_|unlock|pthread_mutex)/)
                fault = "the model must leave to other layers"
            else
                continue
            printf "layers: %s uses %s, which %s\n", users[i], symbol, fault
            failed = 1
        }
        exit failed
    }' >&2
