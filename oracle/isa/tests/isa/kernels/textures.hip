// Each lane fetches from a texture whose texels count up from 0, some from beyond its edges.

#define TEXTURE(name) extern "C" __global__ void name(hipTextureObject_t texture, float* out)

TEXTURE(linear) { out[TID] = tex1Dfetch<uchar2>(texture, TID).y; }
TEXTURE(line) { out[TID] = tex1D<short>(texture, TID - 1.5f); }
TEXTURE(plane) { out[TID] = tex2D<float4>(texture, TID % 4 + 0.5f, TID / 4 + 0.75f).z; }
TEXTURE(volume) { out[TID] = tex3D<int>(texture, TID % 2, TID / 2 % 2, TID / 4); }
TEXTURE(layers) { out[TID] = tex2DLayered<u32>(texture, TID % 2, TID / 2 % 2, TID / 4); }

// gfx90a can name no mip level.
#ifndef __gfx90a__
TEXTURE(level) { out[TID] = tex2DLod<int>(texture, TID % 4, TID / 4, 0); }
TEXTURE(gradient) { out[TID] = tex1DGrad<int>(texture, TID, 1, 0); }
#endif

extern "C" __global__ void surface(hipSurfaceObject_t surface, float* out) {
  float4 value;
  surf2Dread(&value, surface, TID % 4 * sizeof value, TID / 4);
  surf2Dwrite(value + value, surface, TID % 4 * sizeof value, TID / 4);
  out[TID] = value.x / 4;
}
