# The table of scripts/bench. A row is NAME TOLERANCE, then SECONDS CHECKSUM for each of `compilers`,
# the twin first and accc second. Fails unless accc matches every twin.

function is_number(text) { return text ~ /^-?[0-9]/ }
function magnitude(x) { return x < 0 ? -x : x }
function milliseconds(text) { return is_number(text) ? sprintf("%.1f", 1000 * text) : text }

BEGIN {
    columns = split(compilers, compiler, " ")
    printf "%-16s %9s", "program", "twin ms"
    for (c = 2; c <= columns; c++)
        printf " %9s %7s", compiler[c] " ms", "speed"
    print ""
}

{
    printf "%-16s %9s", $1, milliseconds($3)
    remarks = ""
    for (c = 2; c <= columns; c++) {
        seconds = $(2 * c + 1)
        checksum = $(2 * c + 2)
        speed = "-"
        if (is_number($3) && is_number(seconds)) {
            if (is_number(checksum) && is_number($4) && magnitude(checksum - $4) <= $2 * magnitude($4)) {
                ratio = ($3 + 1e-9) / (seconds + 1e-9)
                speed = sprintf("%.3f", ratio)
                log_sum[c] += log(ratio)
                matched[c]++
            } else {
                speed = "WRONG"
                remarks = remarks sprintf("  %s gives %s, the twin %s", compiler[c], checksum, $4)
            }
        }
        printf " %9s %7s", milliseconds(seconds), speed
    }
    print remarks
    fflush()
}

END {
    printf "%-16s %9s", "geometric mean", ""
    for (c = 2; c <= columns; c++)
        printf " %9s %7s", (matched[c] + 0) " of " NR, matched[c] ? sprintf("%.3f", exp(log_sum[c] / matched[c])) : "-"
    print ""
    exit matched[2] != NR
}
