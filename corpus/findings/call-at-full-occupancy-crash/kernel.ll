define void @f(<32 x i32> %a, <16 x i32> %b, <8 x float> %c, ptr addrspace(1) %d) "amdgpu-waves-per-eu"="8,8" {
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %in) "amdgpu-waves-per-eu"="8,8" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <32 x i32>, ptr addrspace(1) %in, i32 %lane
  %x = load <32 x i32>, ptr addrspace(1) %p
  call void @f(<32 x i32> %x, <16 x i32> zeroinitializer, <8 x float> zeroinitializer, ptr addrspace(1) %in) noinline
  ret void
}
