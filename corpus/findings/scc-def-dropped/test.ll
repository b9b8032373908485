; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -verify-machineinstrs < %s | FileCheck %s

; This used to fail with: Bad machine code: Using an undefined physical register: $scc

; CHECK-LABEL: {{^}}k:

define amdgpu_kernel void @k(ptr addrspace(1) readonly %buf0, ptr addrspace(1) readonly %buf1, ptr addrspace(1) %buf2, ptr addrspace(1) %out3, ptr addrspace(1) readonly %buf4) #0 {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr [8 x i8], ptr addrspace(1) %buf2, i64 %idxprom
  store double 0.000000e+00, ptr addrspace(1) %arrayidx, align 8
  %i1 = load double, ptr addrspace(1) %buf0, align 8
  %cmp = fcmp ole double %i1, 0.000000e+00
  %arrayidx7 = getelementptr i8, ptr addrspace(1) %buf1, i64 4
  %cond.in = select i1 %cmp, ptr addrspace(1) %arrayidx7, ptr addrspace(1) %buf4
  %cond = load i32, ptr addrspace(1) %cond.in, align 4
  br i1 %cmp, label %if.end, label %if.then

if.then:
  store i32 0, ptr addrspace(1) %out3, align 4
  br label %if.end

if.end:
  %arrayidx12 = getelementptr [4 x i8], ptr addrspace(1) %out3, i64 %idxprom
  store i32 %cond, ptr addrspace(1) %arrayidx12, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-agpr-alloc"="0" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" }
