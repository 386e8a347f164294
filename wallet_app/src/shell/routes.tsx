import { Compass } from "lucide-react";
import type { ComponentType } from "react";
import { Route, Switch, useLocation } from "wouter";
import { ActivityScreen } from "../activity/ActivityScreen";
import { ReceiptScreen } from "../activity/ReceiptScreen";
import { CardScreen } from "../cards/CardScreen";
import { CardsScreen, NewCardScreen } from "../cards/CardsScreen";
import { StatementsScreen } from "../cards/StatementsScreen";
import { ContactScreen } from "../contacts/ContactScreen";
import { DebtsScreen } from "../funding/DebtsScreen";
import { FundingHistoryScreen } from "../funding/FundingHistory";
import { DepositScreen, WithdrawalScreen } from "../funding/FundingProgress";
import { MethodsScreen } from "../funding/MethodsScreen";
import { NewDepositScreen } from "../funding/NewDepositScreen";
import { NewMethodScreen } from "../funding/NewMethodScreen";
import { NewWithdrawalScreen } from "../funding/NewWithdrawalScreen";
import { HomeScreen } from "../home/HomeScreen";
import { MoveScreen } from "../payments/MoveScreen";
import { RefundScreen } from "../payments/RefundScreen";
import { RecipientSearchScreen, SendScreen } from "../payments/SendScreen";
import { LimitsScreen } from "../profile/LimitsScreen";
import { PinResetScreen } from "../profile/PinResetScreen";
import { ProfileScreen } from "../profile/ProfileScreen";
import {
  BlockedContactsScreen,
  PhoneChangeScreen,
  PinChangeScreen,
  SecurityScreen,
} from "../profile/SecurityScreens";
import { NewRequestScreen, PayerSearchScreen } from "../requests/NewRequestScreen";
import { RequestPaymentScreen, RequestScreen } from "../requests/RequestScreen";
import { RequestsScreen } from "../requests/RequestsScreen";
import { LinkButton } from "../ui/Button";
import { Screen } from "../ui/Screen";
import { EmptyState } from "../ui/States";

const SCREENS: Record<string, ComponentType<{ id: string }>> = {
  "/": HomeScreen,
  "/send": RecipientSearchScreen,
  "/send/:id": SendScreen,
  "/request": PayerSearchScreen,
  "/request/:id": NewRequestScreen,
  "/requests": RequestsScreen,
  "/requests/:id": RequestScreen,
  "/requests/:id/pay": RequestPaymentScreen,
  "/activity": ActivityScreen,
  "/activity/:id": ReceiptScreen,
  "/activity/:id/refund": RefundScreen,
  "/people/:id": ContactScreen,
  "/cards": CardsScreen,
  "/cards/new": NewCardScreen,
  "/cards/:id": CardScreen,
  "/move": MoveScreen,
  "/statements": StatementsScreen,
  "/add": NewDepositScreen,
  "/deposits": () => <FundingHistoryScreen direction="deposits" />,
  "/deposits/:id": DepositScreen,
  "/withdraw": NewWithdrawalScreen,
  "/withdrawals": () => <FundingHistoryScreen direction="withdrawals" />,
  "/withdrawals/:id": WithdrawalScreen,
  "/methods": MethodsScreen,
  "/methods/new": NewMethodScreen,
  "/debts": DebtsScreen,
  "/profile": ProfileScreen,
  "/limits": LimitsScreen,
  "/security": SecurityScreen,
  "/security/pin": PinChangeScreen,
  "/security/reset": PinResetScreen,
  "/security/phone": PhoneChangeScreen,
  "/security/blocked": BlockedContactsScreen,
};

export function Routes() {
  // `key` remounts the screen on every path change, including a change of id alone.
  const [path] = useLocation();
  return (
    <Switch key={path}>
      {Object.entries(SCREENS).map(([pattern, ScreenComponent]) => (
        <Route<{ id: string }> key={pattern} path={pattern}>
          {({ id }) => <ScreenComponent id={id} />}
        </Route>
      ))}
      <Route>
        <Screen title="Not found">
          <EmptyState
            icon={Compass}
            title="There’s no such page"
            action={<LinkButton to="/">Go home</LinkButton>}
          />
        </Screen>
      </Route>
    </Switch>
  );
}
