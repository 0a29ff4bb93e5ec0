// Imagery is a virtual texture: Barrett, "Sparse Virtual Textures" (2008). `own_picture` holds the tiles
// that are in view, and a table says where. src/render/caches/imagery.rs keeps both.

const int TILE_SHIFT = 7, TILE_BORDER = 4, TILE_PITCH = (1 << TILE_SHIFT) + 2 * TILE_BORDER;
// Each level has a square of the table, round which its tiles wrap.
const int TABLE_SHIFT = 7;
// An entry's low bits are its slot, and the rest say which of the tiles that share it this is.
const uint SLOT_BITS = 12, TRANSPARENT = (1 << SLOT_BITS) - 2;
// At a slant, a pixel may span this many texels along its length. The border allows for that.
const float MOST_SLANT = 3.0;

// The colour at an x and z of ground space, multiplied by its opacity.
vec4 imagery_at(vec2 ground) {
    vec2 offset = imagery_place.xy + ground * imagery_place.zw, across = dFdx(offset), down = dFdy(offset);
    float longer = max(length(across), length(down)) + 1e-9, shorter = abs(determinant(mat2(across, down))) / longer;
    int level = clamp(int(log2(max(shorter, longer / MOST_SLANT))), 0, imagery_top);

    ivec2 texel = imagery_texels.xy + ivec2(floor(offset)), size = imagery_texels.zw;
    texel.x += imagery_turns * size.x * (int(texel.x < 0) - int(texel.x >= size.x));
    texel = clamp(texel, ivec2(0), size - 1);
    // A tile that hasn't come is stood in for by a coarser one.
    uint slot = TRANSPARENT;
    for (; level <= imagery_top; level++) {
        uvec2 tile = texel >> TILE_SHIFT + level, wrapped = tile & (1 << TABLE_SHIFT) - 1, laps = tile >> TABLE_SHIFT & 1023;
        uint entry = imagery_table[((level << TABLE_SHIFT) + wrapped.y << TABLE_SHIFT) + wrapped.x];
        entry ^= (laps.y << 10 | laps.x) << SLOT_BITS;
        if (entry <= TRANSPARENT) {
            slot = entry;
            break;
        }
    }

    level = min(level, imagery_top);
    ivec2 atlas_size = textureSize(own_picture, 0);
    int columns = atlas_size.x / TILE_PITCH;
    float scale = 1.0 / float(1 << level);
    vec2 within = (vec2(texel & (1 << TILE_SHIFT + level) - 1) + fract(offset)) * scale;
    vec2 uv = (vec2(ivec2(int(slot) % columns, int(slot) / columns) * TILE_PITCH + TILE_BORDER) + within) / vec2(atlas_size);
    vec2 to_uv = min(scale, 2.0 * MOST_SLANT / longer) / vec2(atlas_size);
    return slot == TRANSPARENT ? vec4(0.0) : textureGrad(own_picture, uv, across * to_uv, down * to_uv);
}
