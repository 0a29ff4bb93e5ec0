// A corner of the unit square, for a strip of four vertices that needs no vertex buffer.
vec2 quad_corner() {
    return vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
}
