#version 450

// One workgroup for each bin. It turns the bin's tallies into places, and their sum into a draw.
layout(local_size_x = 64) in;

struct DrawIndexed {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
};

layout(binding = 0) buffer Tallies { uint tallies[]; };
layout(binding = 1) buffer Draws { DrawIndexed draws[]; };

layout(push_constant) uniform ScanPush {
    uint groups;
    // Where each bin's instances begin.
    uint starts[31];
};

shared uint sums[64];

void main() {
    uint bin = gl_WorkGroupID.x, bins = gl_NumWorkGroups.x, lane = gl_LocalInvocationIndex;
    uint span = (groups + 63) / 64, first = lane * span, end = min(first + span, groups);
    uint sum = 0;
    for (uint group = first; group < end; group++) sum += tallies[group * bins + bin];
    sums[lane] = sum;
    barrier();

    uint before = 0;
    for (uint earlier = 0; earlier < lane; earlier++) before += sums[earlier];
    for (uint group = first; group < end; group++) {
        uint tally = tallies[group * bins + bin];
        tallies[group * bins + bin] = starts[bin] + before;
        before += tally;
    }
    if (lane == 63) draws[bin].instance_count = before;
}
