"""Usage: layout.py BACKEND.h

Writes a C program that prints every constant and member of that header, as the backend.h that the
program is compiled with has them.
"""

import re
import sys
from pathlib import Path

MAY_GROW = {"KS_ABI_VERSION", "KS_CATALOGUE_DTYPES", "KS_DTYPE_COUNT"}


def value(expression: str) -> str:
    return f'printf("{expression} %llu\\n", (unsigned long long)({expression}));'


def member(struct: str, name: str) -> str:
    place = f"offsetof(struct {struct}, {name}), sizeof(((struct {struct} *)0)->{name})"
    return f'printf("{struct}.{name} %zu %zu\\n", {place});'


def main() -> None:
    interface = Path(sys.argv[1]).read_text(encoding="utf-8").split("/* ---- Conveniences")[0]
    interface = re.sub(r"/\*.*?\*/", "", interface, flags=re.DOTALL)

    print("#include <ksweep/backend.h>\nint main(void) {")
    for constant in sorted(set(re.findall(r"\bKS_\w+", interface)) - MAY_GROW):
        print(value(constant))

    for struct, body in re.findall(r"struct (\w+) \{(.*?)\};", interface, flags=re.DOTALL):
        declared = re.findall(r"\(\*(\w+)\)[^;]*;|(\w+)(?:\[\w+\])?;", body)
        names = [function or field for function, field in declared]
        assert len(names) == body.count(";"), struct

        # A struct that holds its own size may grow.
        if "size" not in names:
            print(value(f"sizeof(struct {struct})"))
        for name in names:
            print(member(struct, name))
    print("}")


if __name__ == "__main__":
    main()
