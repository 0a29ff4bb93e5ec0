// Ground that is too rough to mesh is drawn as a sheet over its top. Looking through that sheet, as
// relief mapping does, shows the crowns and not the gaps.

// It stays within a tile's border.
const float ENVELOPE_REACH = 3.0;

// How far along the ground, in the atlas's texels, the true surface stands highest over a pixel's ray.
// `texel` is a texel's width in ground space.
vec2 through_envelope(vec2 atlas_uv, vec3 ground, vec2 texel, float reach) {
    vec2 way = ground.xz / texel;
    float run = 1.0 / max(length(way), 1e-6);
    vec2 size = vec2(textureSize(height_atlas, 0));
    float best = 0.0, least_clearance = 1e30;
    for (float step = -reach; step < reach; step++) {
        float height = height_at(atlas_uv + way * run * (step + 0.5) / size);
        float clearance = abs(ground.y * run * step) - height;
        best = clearance < least_clearance ? step + 0.5 : best;
        least_clearance = min(clearance, least_clearance);
    }
    return way * run * best;
}
