package partition

import _ "github.com/nearby-go/nearby/internal/seeded"
