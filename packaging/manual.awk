# awk -v version=V -f manual.awk HELP TEMPLATE: the manual page. HELP is the output of
# `runner --help`, whose commands replace the template's @SYNOPSIS@ and @COMMANDS@.

function roff(text)
{
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text "\n"
}

NR == FNR && /^runner / {
    synopsis = synopsis roff($0) ".br\n"
    if ($2 !~ /^-/) {
        commands = commands ".SS\n" roff($0)
    }
}

NR == FNR && /^  [^ ]/ {
    commands = commands roff(substr($0, 3))
}

# A flag and its help, with two spaces or more between them.
NR == FNR && sub(/^    +/, "") && match($0, /  +/) {
    commands = commands ".TP\n.B\n" roff(substr($0, 1, RSTART - 1)) roff(substr($0, RSTART + RLENGTH))
}

NR == FNR { next }
$0 == "@SYNOPSIS@" { printf "%s", synopsis; next }
$0 == "@COMMANDS@" { printf "%s", commands; next }
{ gsub(/@VERSION@/, version); print }

END {
    if (commands == "") {
        print "manual.awk: the help lists no command" > "/dev/stderr"
        exit 1
    }
}
