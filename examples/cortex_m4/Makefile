# Needs Arm's GCC and newlib (Debian: gcc-arm-none-eabi libnewlib-arm-none-eabi).
TARGET_CC = arm-none-eabi-gcc
TARGET_FLAGS = -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard --specs=nosys.specs

firmware.elf: firmware.c gyro.c
	$(TARGET_CC) $(TARGET_FLAGS) -O2 -Wall -Wextra -Werror -fno-math-errno $^ -lm -o $@

gyro.c: gyro.trait
	lusine emit $< -o $@
