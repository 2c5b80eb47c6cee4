/* Stands in for libFuzzer, with any compiler: gives the target each file on the command line. */
#include "tests/fuzz/fuzz.h"

enum { LONGEST_INPUT = 1 << 20 };

int main(int count, char **arguments)
{
    static uint8_t data[LONGEST_INPUT];

    EXPECT(count > 1);
    for (int index = 1; index < count; index++) {
        FILE *file = fopen(arguments[index], "re");

        fprintf(stderr, "%s\n", arguments[index]);
        EXPECT(file != NULL);

        const size_t bytes = fread(data, 1, sizeof data, file);

        EXPECT(feof(file));
        fclose(file);
        LLVMFuzzerTestOneInput(data, bytes);
    }
    return 0;
}
