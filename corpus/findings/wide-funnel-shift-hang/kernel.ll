define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x float>, ptr addrspace(1) %in, i32 %lane
  %floats = load <2 x float>, ptr addrspace(1) %p
  %first = shufflevector <2 x float> %floats, <2 x float> poison, <1 x i32> <i32 0>
  %one = bitcast <1 x float> %first to <1 x i32>
  %byte = trunc <1 x i32> %one to <1 x i8>
  %n = zext <1 x i8> %byte to <1 x i64>
  %both = shufflevector <1 x i64> %n, <1 x i64> poison, <2 x i32> zeroinitializer
  %high = sext <2 x i64> %both to <2 x i128>
  %second = extractelement <2 x i64> %both, i32 1
  %x = extractelement <1 x i32> %one, i32 0
  %b = sext i32 %x to i64
  %word = trunc i64 %second to i32
  %again = trunc i64 %b to i32
  %mixed = call i32 @llvm.fshr.i32(i32 %word, i32 %again, i32 48)
  %a = sext i32 %mixed to i64
  %half = insertelement <2 x i64> zeroinitializer, i64 %a, i32 0
  %pair = insertelement <2 x i64> %half, i64 %b, i32 1
  %low = zext <2 x i64> %pair to <2 x i128>
  %by = zext <2 x i64> %both to <2 x i128>
  %wide = call <2 x i128> @llvm.fshr.v2i128(<2 x i128> %high, <2 x i128> %low, <2 x i128> %by)
  %bits = and i32 %x, 7
  %is.zero = icmp ult i32 %bits, 1
  br i1 %is.zero, label %end, label %then
then:
  %narrow = trunc <2 x i128> %wide to <2 x i64>
  %r = uitofp <2 x i64> %narrow to <2 x float>
  %q = getelementptr <2 x float>, ptr addrspace(1) %out, i32 %lane
  store <2 x float> %r, ptr addrspace(1) %q
  br label %end
end:
  ret void
}
