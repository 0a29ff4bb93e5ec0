#version 450
#include "frame.glsl"
#include "air.glsl"
#define FIRST_OF_CHUNK 0
#include "curve.glsl"
#include "water_vertex.glsl"

// The squares along each side of a chunk. Curved water has a row more at each end, which can reach a pole.
layout(constant_id = 20) const int SQUARES = 1;

void main() {
    ivec2 knot = ivec2(gl_VertexIndex % (SQUARES + 1), gl_VertexIndex / (SQUARES + 1) - int(CURVED));
    vec2 within = vec2(clamp(knot, 0, SQUARES)) / float(SQUARES) * chunk_extent();
    // From space, sheets of two sizes would leave a crack between them.
    if (SPACE) within += (within - 0.5 * chunk_extent()) * 0.003 * aloft;
    vec3 point = vec3(within.x, water_level, within.y);
    int pole = knot.y < 0 ? pole_beyond(0.0) : knot.y > SQUARES ? pole_beyond(chunk_extent().y) : -1;
    emit(point, pole < 0 ? place_of(point) : raised((pole == 0 ? poles[0] : poles[1]).xyz, water_level), vec2(0.0), 1.0);
}
