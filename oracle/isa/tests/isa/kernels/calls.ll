; Calls through pointers and aliases, tail calls, and inline assembly that does nothing.

@table = internal addrspace(4) constant [3 x ptr] [ptr @twice, ptr @next, ptr @twice_next]
@other_name = internal alias i32 (i32), ptr @twice

define internal i32 @twice(i32 %x) noinline {
  %r = mul i32 %x, 2
  ret i32 %r
}

define internal i32 @next(i32 %x) noinline {
  %r = add i32 %x, 1
  ret i32 %r
}

define internal i32 @twice_next(i32 %x) noinline {
  %y = call i32 @next(i32 %x)
  %r = musttail call i32 @twice(i32 %y)
  ret i32 %r
}

define amdgpu_kernel void @divergent_callee(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %index = urem i32 %t, 3
  %entry = getelementptr ptr, ptr addrspace(4) @table, i32 %index
  %callee = load ptr, ptr addrspace(4) %entry
  %r = call i32 %callee(i32 %t)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %mine
  ret void
}

define amdgpu_kernel void @uniform_callee(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = load i32, ptr addrspace(1) %in
  %is_hundred = icmp eq i32 %first, 100
  %callee = select i1 %is_hundred, ptr @next, ptr @twice
  %x = call i32 @other_name(i32 %t)
  %r = call i32 %callee(i32 %x)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %mine
  ret void
}

define amdgpu_kernel void @assembly(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %three = call { i32, i32, i32 } asm "; def $2\0As_nop 0", "=v,=v,=v,1,0,~{v9}"(i32 %t, i32 70)
  %seventy = extractvalue { i32, i32, i32 } %three, 0
  %lane = extractvalue { i32, i32, i32 } %three, 1
  %anything = extractvalue { i32, i32, i32 } %three, 2
  call void asm sideeffect "; use $0", "v"(i32 %anything)
  %r = sub i32 %seventy, %lane
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %mine
  ret void
}
