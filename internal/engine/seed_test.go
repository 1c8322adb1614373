package engine

import _ "github.com/nearby-go/nearby/internal/seeded"
