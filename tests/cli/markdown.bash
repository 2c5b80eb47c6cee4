# Reads the manual's pages.

# blocks LANGUAGE FILE.md: prints the page's fenced code in that language.
blocks() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$2"
}
