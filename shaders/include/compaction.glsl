// Sorts instances into bins, keeping their order: see src/render/passes/compaction.rs.

// A workgroup has 64 lanes, one for each candidate.
layout(local_size_x = 64) in;

layout(constant_id = 0) const uint BINS = 1;
// The shader runs twice: to count, and after the scan to write.
layout(constant_id = 1) const bool WRITES = false;

// For each workgroup and bin: how many instances it has, and after the scan where they go.
layout(binding = 0) buffer Tallies { uint tallies[]; };
// Three for each instance.
layout(binding = 1) writeonly buffer Instances { uvec4 instances[]; };

// Two words for each bin, with a bit for each lane.
shared uint members[64];

// Puts this lane's instance in each bin whose bit is set. Every lane must call it. An instance is three floats,
// a word of bits, and eight more floats.
void compact(uint bins, vec3 first, uint bits, vec4 second, vec4 third) {
    uint lane = gl_LocalInvocationIndex, word = lane / 32, bit = 1u << lane % 32;
    uint row = gl_WorkGroupID.x * BINS;
    members[lane] = 0;
    barrier();
    for (uint left = bins; left != 0; left &= left - 1) atomicOr(members[2 * findLSB(left) + word], bit);
    barrier();
    if (!WRITES) {
        if (lane < BINS) tallies[row + lane] = bitCount(members[2 * lane]) + bitCount(members[2 * lane + 1]);
        return;
    }
    for (uint left = bins; left != 0; left &= left - 1) {
        uint bin = findLSB(left);
        uint before = bitCount(members[2 * bin + word] & (bit - 1)) + word * bitCount(members[2 * bin]);
        uint place = 3 * (tallies[row + bin] + before);
        instances[place] = uvec4(floatBitsToUint(first), bits);
        instances[place + 1] = floatBitsToUint(second);
        instances[place + 2] = floatBitsToUint(third);
    }
}
