package kd_test

import _ "github.com/nearby-go/nearby/internal/seeded"
