#pragma once

int helper(void) { return IN_HEADER; }
