MEMORY {
  flash (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
  ram (rwx) : ORIGIN = 0x20000000, LENGTH = 128K
}

ENTRY(on_reset)
stack_top = ORIGIN(ram) + LENGTH(ram);

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > flash
  .text : { *(.text .text.*) } > flash
  .rodata : { *(.rodata .rodata.*) } > flash
  .init_array : ALIGN(4) {
    constructors_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    constructors_end = .;
  } > flash

  /* on_reset copies the first values of variables from flash, and clears the rest. */
  .data : ALIGN(4) {
    data_start = .;
    *(.data .data.*)
    data_end = .;
  } > ram AT> flash
  data_in_flash = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(4) {
    zeros_start = .;
    *(.bss .bss.* COMMON)
    zeros_end = .;
  } > ram

  /DISCARD/ : { *(.ARM.exidx*) }
}
