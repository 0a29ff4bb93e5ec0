#version 450
#include "frame.glsl"
#include "air.glsl"

// `RiverVertex` in src/render/caches/sheets.rs.
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 flow;
layout(location = 2) in float share;
#define FIRST_OF_CHUNK 3
#include "curve.glsl"
#include "water_vertex.glsl"

// As in src/terrain/tile.rs.
const float TILE_SIDE = 136.0, TILE_BORDER = 4.0;

void main() {
    // The position is counted from the tile's corner, and the chunk may begin further in.
    vec2 atlas_size = vec2(textureSize(atlas, 0));
    vec2 texels_in = mod(tile.xy * atlas_size, TILE_SIDE) - TILE_BORDER - 0.5;
    vec2 cells_in = round(texels_in / (tile.zw * atlas_size) / chunk_extent()) * chunk_extent();
    vec3 point = position - vec3(cells_in.x, 0.0, cells_in.y);
    emit(point, place_of(point), flow, share);
    // So may a block of the sheet, which small chunks share.
    out_atlas_bounds = vec4(0.0, 0.0, 1.0, 1.0);
}
