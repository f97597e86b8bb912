#pragma once
#include <bgc/thrust/reductions.h>
