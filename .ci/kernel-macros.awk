# awk -v name=SOURCE -f kernel-macros.awk FILE.kernel...: prints, as compiler flags, the macros that
# the runner gives that C or C++ source by default. A reference or a setup function gets only KS_T.

function end_section()
{
    if (is_kernel_source && languages ~ /(^|[ ,])c($|[ ,])/) {
        printf "%s", macros
    }
    macros = ""
    languages = "c"
}

BEGIN { print "-DKS_T=float" }
FNR == 1 { end_section(); is_kernel_source = 0 }
{ sub(/(^| );.*/, "") }
/^\[/ { end_section(); section = $0 }
$2 != "=" || /^ / { next }

{
    value = $0
    sub(/^[^=]*= */, "", value)
}

section == "[kernel]" && $1 == "source" { is_kernel_source = index(", " value ",", " " name ",") }
$1 == "for" { languages = value; next }

section ~ /^\[(tunables|defines)/ && $1 != "where" {
    sub(/(,|\.\.).*/, "", value)
    value = value ~ /sizeof/ ? 1 : value # the preprocessor knows no sizeof
    macros = macros "-D" $1 "=" value "\n"
}

END { end_section() }
