#!/usr/bin/env bats
# The seeds of `make fuzz`, and every input on which it has found a fault.
load common

replay() {
    "$BUILD/tests/fuzz/$1" "$SOURCE/tests/fuzz/inputs/$1"/*
}

@test "the fuzzer's experiment files are refused with a reason, or give distinct cases" {
    replay experiment
}

@test "the fuzzer's sizes and ranges stay within their bounds" {
    replay quantity
}

@test "the fuzzer's result files are refused by name, or survive a merge unchanged" {
    replay results
}

@test "the fuzzer's kernel files are refused with a reason, or give sound recipes" {
    replay kernel
}

@test "the fuzzer's expressions are refused with a reason, or mean the same in parentheses" {
    replay expression
}

@test "the fuzzer's .npy files are refused by name, or read whole" {
    replay npy
}
