// The specialization constants: src/render/factory.rs sets them by name.
// The driver drops what they turn off when it compiles a pipeline.

layout(constant_id = 0) const uint COLOURING = 0;
const uint MATERIALS = 0, DRAPE = 2, PARTIAL_DRAPE = 3;

// How near the eye the thing drawn may be.
layout(constant_id = 1) const uint BAND = 0;
const uint NEAR = 0, MIDDLE = 1, FAR = 2;

layout(constant_id = 2) const bool DETAIL = true;
layout(constant_id = 3) const bool WATER = true;
layout(constant_id = 4) const bool CLOUDS = true;
layout(constant_id = 5) const bool CHUNK_COLOURS = false;
// Whether this is the picture in the water, and whether the water shows that picture.
layout(constant_id = 6) const bool REFLECTED = false;
layout(constant_id = 7) const bool REFLECTS = false;
layout(constant_id = 8) const bool MULTISAMPLED = false;
layout(constant_id = 9) const bool FAST = false;
// Whether a model is cut out of its triangles by `foliage`'s alpha.
layout(constant_id = 10) const bool CUT_OUT = false;
// Whether chunks are placed on a planet or a moon, whether it has no air, and whether it may be seen from space.
layout(constant_id = 11) const bool CURVED = false;
layout(constant_id = 12) const bool AIRLESS = false;
layout(constant_id = 13) const bool SPACE = false;
layout(constant_id = 14) const bool WIND = true;
layout(constant_id = 15) const bool BOUNCE = true;
// Whether blades of grass stand on the ground.
layout(constant_id = 16) const bool GRASSY = false;
// Whether the terrain has rivers and lakes of its own.
layout(constant_id = 17) const bool WATERED = false;
#define RIVERS (WATER && WATERED)
