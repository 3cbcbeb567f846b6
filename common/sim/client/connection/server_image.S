// A copy of the server's program, so that a program from simcc needs no other file.
    .section .rodata
    .globl sim_server_image, sim_server_image_end
sim_server_image:
    .incbin "build/lib/simulator"
sim_server_image_end:
    .section .note.GNU-stack, "", %progbits
