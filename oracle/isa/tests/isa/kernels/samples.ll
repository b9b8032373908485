; Each sample is at (1.75, 1.25) of a handle's image, and stores what it takes from the first channel.

define amdgpu_kernel void @samples(ptr addrspace(4) %handle, ptr addrspace(1) %out) {
  %image = load <8 x i32>, ptr addrspace(4) %handle, align 4
  %sampler.at = getelementptr i32, ptr addrspace(4) %handle, i32 12
  %sampler = load <4 x i32>, ptr addrspace(4) %sampler.at, align 4
  %square = call <4 x float> @llvm.amdgcn.image.gather4.b.2d(i32 1, float 3.0, float 1.75, float 1.25, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ; One texel to the left and two down.
  %moved = call float @llvm.amdgcn.image.sample.d.cl.o.2d(i32 1, i32 575, float 9.0, float 9.0, float 9.0, float 9.0, float 1.75, float 1.25, float 9.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %short = call float @llvm.amdgcn.image.sample.cd.2d(i32 1, half 9.0, half 9.0, half 9.0, half 9.0, half 1.75, half 1.25, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %pair = call { float, i32 } @llvm.amdgcn.image.sample.2d(i32 1, float 1.75, float 1.25, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 1, i32 0)
  store <4 x float> %square, ptr addrspace(1) %out
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store float %moved, ptr addrspace(1) %out4
  %out5 = getelementptr i32, ptr addrspace(1) %out, i32 5
  store float %short, ptr addrspace(1) %out5
  %out6 = getelementptr i32, ptr addrspace(1) %out, i32 6
  store { float, i32 } %pair, ptr addrspace(1) %out6
  ret void
}
