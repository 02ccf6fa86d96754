// Runs of adjacent elements, whose steps the compiler knows, so that it can use vectors.
// @provides packed
// @depends axes

/// The kernel's: the size of an operand's elements, or 0 where it has no such operand.
FUNCTION int64_t operand_bytes(int operand);

/// Whether the operands from `first` on have adjacent elements along the axis.
FUNCTION bool is_packed(const launch_values *v, int axis, int first) {
    bool packed = true;
    for (int operand = first; operand < LAUNCH_OPERANDS; operand++)
        packed = packed && v->axes[axis].steps[operand] == operand_bytes(operand);
    return packed;
}

FUNCTION place along_packed(place at, int64_t index) {
    UNROLLED
    for (int operand = 0; operand < LAUNCH_OPERANDS; operand++)
        at.in[operand] += index * operand_bytes(operand);
    return at;
}
