; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < %s | FileCheck %s

; This used to fail with: SIGSEGV in SI Pre-allocate WWM Registers

; CHECK-LABEL: {{^}}k:

define amdgpu_kernel void @k(ptr addrspace(1) %buf0, ptr addrspace(1) %out1, ptr addrspace(1) %out2, ptr addrspace(1) %out3, ptr addrspace(1) %out4, ptr addrspace(1) %out5, ptr addrspace(1) %buf6, ptr addrspace(1) %out7, ptr addrspace(1) %out8, ptr addrspace(1) %buf9, ptr addrspace(1) %buf10, ptr addrspace(1) %buf11, ptr addrspace(1) %buf12, ptr addrspace(1) %buf13, ptr addrspace(1) %buf14, ptr addrspace(1) %buf15) #0 {
entry:
  %i0 = ptrtoint ptr addrspace(1) %buf0 to i64
  %i1 = inttoptr i64 %i0 to ptr
  %i2 = ptrtoint ptr addrspace(1) %out1 to i64
  %i3 = inttoptr i64 %i2 to ptr
  %i4 = ptrtoint ptr addrspace(1) %out2 to i64
  %i5 = inttoptr i64 %i4 to ptr
  %i6 = ptrtoint ptr addrspace(1) %out3 to i64
  %i7 = inttoptr i64 %i6 to ptr
  %i8 = ptrtoint ptr addrspace(1) %out4 to i64
  %i9 = inttoptr i64 %i8 to ptr
  %i10 = ptrtoint ptr addrspace(1) %out5 to i64
  %i11 = inttoptr i64 %i10 to ptr
  %i12 = ptrtoint ptr addrspace(1) %buf6 to i64
  %i13 = inttoptr i64 %i12 to ptr
  %i14 = ptrtoint ptr addrspace(1) %out7 to i64
  %i15 = inttoptr i64 %i14 to ptr
  %i16 = ptrtoint ptr addrspace(1) %out8 to i64
  %i17 = inttoptr i64 %i16 to ptr
  %i18 = ptrtoint ptr addrspace(1) %buf9 to i64
  %i19 = inttoptr i64 %i18 to ptr
  %i20 = ptrtoint ptr addrspace(1) %buf10 to i64
  %i21 = inttoptr i64 %i20 to ptr
  %i22 = ptrtoint ptr addrspace(1) %buf11 to i64
  %i23 = inttoptr i64 %i22 to ptr
  %i24 = ptrtoint ptr addrspace(1) %buf12 to i64
  %i25 = inttoptr i64 %i24 to ptr
  %i26 = ptrtoint ptr addrspace(1) %buf13 to i64
  %i27 = inttoptr i64 %i26 to ptr
  %i28 = ptrtoint ptr addrspace(1) %buf14 to i64
  %i29 = inttoptr i64 %i28 to ptr
  %i30 = ptrtoint ptr addrspace(1) %buf15 to i64
  %i31 = inttoptr i64 %i30 to ptr
  call fastcc void @_ZL2f0PxPiPjPhPdS_S0_S1_S_S1_S1_S1_S_S_S1_S_(ptr %i1, ptr %i3, ptr %i5, ptr %i7, ptr %i9, ptr %i11, ptr %i13, ptr %i15, ptr %i17, ptr %i19, ptr %i21, ptr %i23, ptr %i25, ptr %i27, ptr %i29, ptr %i31) #4
  ret void
}

define internal fastcc void @_ZL2f0PxPiPjPhPdS_S0_S1_S_S1_S1_S1_S_S_S1_S_(ptr readonly %buf0, ptr %out1, ptr %out2, ptr %out3, ptr %out4, ptr %out5, ptr readonly %buf6, ptr %out7, ptr %out8, ptr readonly %buf9, ptr readonly %buf10, ptr readonly %buf11, ptr readonly %buf12, ptr readonly %buf13, ptr readonly %buf14, ptr readonly %buf15) #1 {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i1 = load i32, ptr %buf14, align 4
  %tobool.not = icmp eq i32 %i1, 0
  br i1 %tobool.not, label %if.else, label %if.then

if.then:
  %i2 = load i64, ptr %buf0, align 8
  %i3 = call i64 @llvm.amdgcn.wave.reduce.min.i64(i64 %i2, i32 2)
  %i4 = load i64, ptr %buf13, align 8
  %add = add i64 %i4, %i3
  %i5 = load i64, ptr %buf15, align 8
  %cmp = icmp slt i64 %add, %i5
  %conv = zext i1 %cmp to i32
  %idxprom = zext i32 %i0 to i64
  %arrayidx4 = getelementptr inbounds [4 x i8], ptr %out2, i64 %idxprom
  store i32 %conv, ptr %arrayidx4, align 4
  br label %if.end

if.else:
  %i6 = load i32, ptr %buf6, align 4
  store i32 %i6, ptr %out1, align 4
  %.pre = zext i32 %i0 to i64
  br label %if.end

if.end:
  %idxprom7.pre-phi = phi i64 [ %.pre, %if.else ], [ %idxprom, %if.then ]
  %arrayidx8 = getelementptr inbounds [4 x i8], ptr %out7, i64 %idxprom7.pre-phi
  store i32 0, ptr %arrayidx8, align 4
  %arrayidx10 = getelementptr inbounds [8 x i8], ptr %out8, i64 %idxprom7.pre-phi
  store i64 0, ptr %arrayidx10, align 8
  %arrayidx12 = getelementptr inbounds [4 x i8], ptr %buf9, i64 %idxprom7.pre-phi
  %i7 = load i32, ptr %arrayidx12, align 4
  %idxprom13 = zext i32 %i7 to i64
  %arrayidx14 = getelementptr inbounds [4 x i8], ptr %out2, i64 %idxprom13
  store i32 0, ptr %arrayidx14, align 4
  %arrayidx16 = getelementptr inbounds i8, ptr %out3, i64 %idxprom7.pre-phi
  store i8 0, ptr %arrayidx16, align 1
  %i8 = load i32, ptr %buf11, align 4
  %arrayidx19 = getelementptr inbounds [4 x i8], ptr %out2, i64 %idxprom7.pre-phi
  store i32 %i8, ptr %arrayidx19, align 4
  %arrayidx21 = getelementptr inbounds [4 x i8], ptr %buf10, i64 %idxprom7.pre-phi
  %i9 = load i32, ptr %arrayidx21, align 4
  %idxprom22 = zext i32 %i9 to i64
  %arrayidx23 = getelementptr inbounds [8 x i8], ptr %out4, i64 %idxprom22
  store double 0.000000e+00, ptr %arrayidx23, align 8
  %i10 = load i64, ptr %buf12, align 8
  %arrayidx26 = getelementptr inbounds [8 x i8], ptr %out5, i64 %idxprom7.pre-phi
  store i64 %i10, ptr %arrayidx26, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i64 @llvm.amdgcn.wave.reduce.min.i64(i64, i32 immarg)

attributes #0 = { convergent "amdgpu-waves-per-eu"="7,10" }
attributes #1 = { convergent noinline "amdgpu-waves-per-eu"="7,10" }
attributes #4 = { convergent }
