// Package reports answers the questions that read across tables: a wallet's account and earnings, the ledger and its
// export, and how the market is doing. It may read any table, and writes none.
package reports
