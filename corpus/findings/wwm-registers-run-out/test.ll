; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < %s | FileCheck %s

; This used to fail with: cannot find enough VGPRs for wwm-regalloc

; CHECK-LABEL: {{^}}k:

define amdgpu_kernel void @k(ptr addrspace(1) readonly %buf0, ptr addrspace(1) %buf1, ptr addrspace(1) readonly %buf2, ptr addrspace(1) %out3, ptr addrspace(1) %out4, ptr addrspace(1) %out5, ptr addrspace(1) %out6, ptr addrspace(1) readonly %buf7, ptr addrspace(1) readonly %buf8, ptr addrspace(1) %out9, ptr addrspace(1) readonly %buf10, ptr addrspace(1) %out11, ptr addrspace(1) %out12, ptr addrspace(1) %out13, ptr addrspace(1) readonly %buf14, ptr addrspace(1) %buf15, ptr addrspace(1) %buf16, ptr addrspace(1) %buf17, ptr addrspace(1) %buf18, ptr addrspace(1) %buf19, ptr addrspace(1) %buf20, ptr addrspace(1) %buf21, ptr addrspace(1) readonly %buf22, ptr addrspace(1) readonly %buf23, ptr addrspace(1) readonly %buf24, ptr addrspace(1) %out25, ptr addrspace(1) %out26, ptr addrspace(1) readonly %buf27) #0 {
entry:
  %i0 = ptrtoint ptr addrspace(1) %out3 to i64
  %i1 = inttoptr i64 %i0 to ptr
  %i2 = ptrtoint ptr addrspace(1) %out4 to i64
  %i3 = inttoptr i64 %i2 to ptr
  %i4 = ptrtoint ptr addrspace(1) %out5 to i64
  %i5 = inttoptr i64 %i4 to ptr
  %i6 = ptrtoint ptr addrspace(1) %out6 to i64
  %i7 = inttoptr i64 %i6 to ptr
  %i8 = ptrtoint ptr addrspace(1) %out9 to i64
  %i9 = inttoptr i64 %i8 to ptr
  %i10 = ptrtoint ptr addrspace(1) %out11 to i64
  %i11 = inttoptr i64 %i10 to ptr
  %i12 = ptrtoint ptr addrspace(1) %buf16 to i64
  %i13 = inttoptr i64 %i12 to ptr
  %i14 = ptrtoint ptr addrspace(1) %buf17 to i64
  %i15 = inttoptr i64 %i14 to ptr
  %i16 = ptrtoint ptr addrspace(1) %buf18 to i64
  %i17 = inttoptr i64 %i16 to ptr
  %i18 = ptrtoint ptr addrspace(1) %buf19 to i64
  %i19 = inttoptr i64 %i18 to ptr
  %i20 = ptrtoint ptr addrspace(1) %buf20 to i64
  %i21 = inttoptr i64 %i20 to ptr
  %i22 = ptrtoint ptr addrspace(1) %buf21 to i64
  %i23 = inttoptr i64 %i22 to ptr
  %i24 = call i32 @llvm.amdgcn.workitem.id.x()
  %i25 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl i32 %i25, 6
  %add = add i32 %mul, %i24
  %i26 = load i64, ptr addrspace(1) %buf14, align 8
  %idxprom = zext i32 %i24 to i64
  %arrayidx32 = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf27, i64 %idxprom
  %i27 = load i32, ptr addrspace(1) %arrayidx32, align 4
  %tobool = icmp ne i32 %i27, 0
  %i28 = call i64 @llvm.amdgcn.ballot.i64(i1 %tobool)
  %i29 = load double, ptr addrspace(1) %buf2, align 8
  %i30 = atomicrmw fadd ptr addrspace(1) %buf1, double %i29 syncscope("agent") monotonic, align 8, !noalias.addrspace !15, !amdgpu.no.fine.grained.memory !16, !amdgpu.no.remote.memory !16
  %arrayidx35 = getelementptr inbounds [8 x i8], ptr addrspace(1) %out12, i64 %idxprom
  store double 0.000000e+00, ptr addrspace(1) %arrayidx35, align 8
  %idxprom36 = zext i32 %add to i64
  %arrayidx37 = getelementptr inbounds [2 x i8], ptr addrspace(1) %buf0, i64 %idxprom36
  %i31 = load i16, ptr addrspace(1) %arrayidx37, align 2
  %arrayidx39 = getelementptr inbounds [2 x i8], ptr addrspace(1) %out25, i64 %idxprom
  store i16 %i31, ptr addrspace(1) %arrayidx39, align 2
  %i32 = load double, ptr addrspace(1) %buf7, align 8
  %conv = fptoui double %i32 to i16
  %i33 = load i64, ptr addrspace(1) %buf24, align 8
  %xor = xor i64 %i33, %i28
  %i34 = load i64, ptr addrspace(1) %buf23, align 8
  %add44 = add i64 %i34, %i26
  %add45 = add i64 %add44, %xor
  %i35 = load i64, ptr addrspace(1) %buf22, align 8
  %xor47 = xor i64 %add45, %i35
  %conv48 = trunc i64 %xor47 to i16
  store i16 %conv48, ptr addrspace(1) %out13, align 2
  %i36 = load i16, ptr addrspace(1) %buf8, align 2
  store i16 %i36, ptr addrspace(1) %out26, align 2
  %i37 = load <2 x double>, ptr addrspace(1) %buf10, align 16
  %.fca.0.insert = insertvalue [4 x i16] poison, i16 %conv, 0
  call fastcc void @_ZL2f0Dv2_d2R3PdPjPaPtPsS3_S2_S2_S2_S2_S2_S3_(<2 x double> %i37, [4 x i16] %.fca.0.insert, ptr %i1, ptr %i3, ptr %i5, ptr %i7, ptr %i9, ptr %i11, ptr %i13, ptr %i15, ptr %i17, ptr %i19, ptr %i21, ptr %i23)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i32 @llvm.amdgcn.workgroup.id.x()

declare i64 @llvm.amdgcn.ballot.i64(i1)

define internal fastcc void @_ZL2f0Dv2_d2R3PdPjPaPtPsS3_S2_S2_S2_S2_S2_S3_(<2 x double> %v0, [4 x i16] %r1.coerce1, ptr %out3, ptr %out4, ptr %out5, ptr %out6, ptr %out9, ptr %out11, ptr readonly %buf16, ptr readonly %buf17, ptr readonly %buf18, ptr readonly %buf19, ptr readonly %buf20, ptr readonly %buf21) #3 {
entry:
  %r1.coerce1.fca.3.extract = extractvalue [4 x i16] %r1.coerce1, 3
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i1 = load i8, ptr %buf21, align 1
  %idxprom = zext i32 %i0 to i64
  %arrayidx1 = getelementptr inbounds i8, ptr %out11, i64 %idxprom
  store i8 %i1, ptr %arrayidx1, align 1
  %vecext = extractelement <2 x double> %v0, i64 1
  %arrayidx3 = getelementptr inbounds [4 x i8], ptr %buf16, i64 %idxprom
  %i2 = load i32, ptr %arrayidx3, align 4
  %idxprom4 = zext i32 %i2 to i64
  %arrayidx5 = getelementptr inbounds [8 x i8], ptr %out3, i64 %idxprom4
  store double %vecext, ptr %arrayidx5, align 8
  %arrayidx7 = getelementptr inbounds [4 x i8], ptr %buf17, i64 %idxprom
  %i3 = load i32, ptr %arrayidx7, align 4
  %idxprom8 = zext i32 %i3 to i64
  %arrayidx9 = getelementptr inbounds [2 x i8], ptr %out6, i64 %idxprom8
  store i16 0, ptr %arrayidx9, align 2
  %arrayidx12 = getelementptr inbounds [4 x i8], ptr %buf18, i64 %idxprom
  %i4 = load i32, ptr %arrayidx12, align 4
  %idxprom13 = zext i32 %i4 to i64
  %arrayidx14 = getelementptr inbounds [2 x i8], ptr %out6, i64 %idxprom13
  store i16 %r1.coerce1.fca.3.extract, ptr %arrayidx14, align 2
  %arrayidx16 = getelementptr inbounds [4 x i8], ptr %buf19, i64 %idxprom
  %i5 = load i32, ptr %arrayidx16, align 4
  %idxprom17 = zext i32 %i5 to i64
  %arrayidx18 = getelementptr inbounds [2 x i8], ptr %out9, i64 %idxprom17
  store i16 0, ptr %arrayidx18, align 2
  %arrayidx20 = getelementptr inbounds [4 x i8], ptr %out4, i64 %idxprom
  store i32 0, ptr %arrayidx20, align 4
  %arrayidx22 = getelementptr inbounds [4 x i8], ptr %buf20, i64 %idxprom
  %i6 = load i32, ptr %arrayidx22, align 4
  %idxprom23 = zext i32 %i6 to i64
  %arrayidx24 = getelementptr inbounds i8, ptr %out5, i64 %idxprom23
  store i8 0, ptr %arrayidx24, align 1
  ret void
}

attributes #0 = { convergent "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "amdgpu-waves-per-eu"="8,10" }
attributes #3 = { noinline "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "amdgpu-waves-per-eu"="8,10" }

!15 = !{i32 5, i32 6}
!16 = !{}
