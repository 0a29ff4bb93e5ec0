#version 450

layout(local_size_x = 4) in;

layout(constant_id = 7) const uint REPEATS = 1;
// Vector arithmetic on a constant, which reflection has to see past.
const uvec2 STEPS = uvec2(1, 2) * REPEATS;

struct Particle { vec3 place; float mass; };

layout(binding = 3) buffer Particles { Particle particles[]; };
layout(binding = 1, rgba8) writeonly uniform image2D masses;
layout(binding = 6) buffer Arguments { uint arguments[]; };
layout(set = 1, binding = 0) uniform Wind { vec4 wind; };

void main() {
    uint number = gl_GlobalInvocationID.x;
    particles[number].place += wind.xyz * float(STEPS.y) / particles[number].mass;
    imageStore(masses, ivec2(number, 0), vec4(particles[number].mass / 255.0));
    // The draw's instance count.
    if (particles[number].mass > 2.5) atomicMax(arguments[1], 3);
}
