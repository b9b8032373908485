; Buffer resources, fat pointers and loads to LDS. The flags 159744 give a resource the format of
; one float, and 163756 (0x27fac) also select its channels in order.

; The range ends in the middle of lane 20's pair. The scalar offset is outside the check.
define amdgpu_kernel void @raw_load(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 164, i32 159744)
  %at = mul i32 %t, 8
  %pair = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %at, i32 12, i32 0)
  %mine = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %t
  store <2 x i32> %pair, ptr addrspace(1) %mine
  ret void
}

; Each lane has a resource of its own, as a vector. Odd lanes have no records.
define amdgpu_kernel void @divergent_store(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %t to i1
  %records = select i1 %odd, i64 0, i64 256
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 %records, i32 159744)
  %bits = ptrtoint ptr addrspace(8) %to to i128
  %words = bitcast i128 %bits to <4 x i32>
  %row = mul i32 %t, 4
  %at = add i32 %row, 1
  call void @llvm.amdgcn.raw.buffer.store(i8 7, <4 x i32> %words, i32 %at, i32 0, i32 0)
  ret void
}

; Ten records of three words.
define amdgpu_kernel void @structured(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 12, i64 10, i32 159744)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 4, i64 12, i32 159744)
  %word = call i32 @llvm.amdgcn.struct.ptr.buffer.load(ptr addrspace(8) %from, i32 %t, i32 8, i32 0, i32 0)
  %next = add i32 %word, 1
  call void @llvm.amdgcn.struct.ptr.buffer.store(i32 %next, ptr addrspace(8) %to, i32 %t, i32 0, i32 0, i32 0)
  ret void
}

; The typed load takes one unsigned byte (format 65), and the store has the resource's format.
define amdgpu_kernel void @formatted(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 128, i32 163756)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 4, i64 40, i32 163756)
  %at = mul i32 %t, 4
  %byte = call i32 @llvm.amdgcn.raw.ptr.tbuffer.load(ptr addrspace(8) %from, i32 %at, i32 0, i32 65, i32 0)
  %next = add i32 %byte, 1
  %number = uitofp i32 %next to half
  call void @llvm.amdgcn.struct.ptr.buffer.store.format(half %number, ptr addrspace(8) %to, i32 %t, i32 0, i32 0, i32 0)
  ret void
}

; Lanes from 48 on are out of range. Only lane 5 finds the value that the exchange expects.
define amdgpu_kernel void @atomics(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 192, i32 159744)
  %at = mul i32 %t, 4
  %zero = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add(i32 %t, ptr addrspace(8) %to, i32 %at, i32 0, i32 0)
  %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap(i32 77, i32 5, ptr addrspace(8) %to, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %old, ptr addrspace(8) %to, i32 %at, i32 256, i32 0)
  ret void
}

define amdgpu_kernel void @scalar_load(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 256, i32 159744)
  %bits = ptrtoint ptr addrspace(8) %from to i128
  %words = bitcast i128 %bits to <4 x i32>
  %at = mul i32 %t, 4
  %own = call i32 @llvm.amdgcn.s.buffer.load(<4 x i32> %words, i32 %at, i32 0)
  %last = call <3 x i32> @llvm.amdgcn.s.buffer.load(<4 x i32> %words, i32 244, i32 0)
  %shared = extractelement <3 x i32> %last, i32 2
  %sum = add i32 %own, %shared
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %mine
  ret void
}

; Even lanes read their own word, and odd lanes word 1. Only 32 words are in range.
define amdgpu_kernel void @fat_pointers(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 128, i32 159744)
  %from = addrspacecast ptr addrspace(8) %resource to ptr addrspace(7)
  %to = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 240, i32 159744)
  %own = getelementptr i32, ptr addrspace(7) %from, i32 %t
  %second = getelementptr i8, ptr addrspace(7) %from, i32 4
  %odd = trunc i32 %t to i1
  %chosen = select i1 %odd, ptr addrspace(7) %second, ptr addrspace(7) %own
  %word = load i32, ptr addrspace(7) %chosen
  %mine = getelementptr i32, ptr addrspace(7) %to, i32 %t
  store i32 %word, ptr addrspace(7) %mine
  %old = atomicrmw add ptr addrspace(7) %mine, i32 1000 syncscope("agent") seq_cst
  ret void
}

@lds = internal addrspace(3) global [256 x i32] poison

; An instruction's offset counts in both memories. Each lane reads what the lane opposite loaded.
define amdgpu_kernel void @loads_to_lds(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %in, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %own, ptr addrspace(3) @lds, i32 4, i32 8, i32 0)
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 64, i32 159744)
  %upper = getelementptr i32, ptr addrspace(3) @lds, i32 128
  %at = mul i32 %t, 4
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %from, ptr addrspace(3) %upper, i32 4, i32 %at, i32 0, i32 0, i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %opposite = sub i32 65, %t
  %first = getelementptr i32, ptr addrspace(3) @lds, i32 %opposite
  %second = getelementptr i32, ptr addrspace(3) %upper, i32 %t
  %a = load i32, ptr addrspace(3) %first
  %b = load i32, ptr addrspace(3) %second
  %sum = add i32 %a, %b
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %mine
  ret void
}

define amdgpu_kernel void @given_resource(ptr addrspace(8) %to) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.amdgcn.struct.ptr.buffer.store(i32 %t, ptr addrspace(8) %to, i32 %t, i32 4, i32 0, i32 0)
  ret void
}
